-- | Reversal.strict for QuickCheck. The argument is the number of cases.
module Main (main) where

import System.Environment (getArgs)
import Test.QuickCheck

-- Whole numbers, as most of those are that Strict generates.
lists :: Gen [Int]
lists = chooseInt (40, 60) >>= vector

twice :: [Int] -> [Int]
twice = reverse . reverse

main :: IO ()
main = do
  [cases] <- map read <$> getArgs
  result <- quickCheckWithResult stdArgs {maxSuccess = cases, chatty = False} (forAll lists (\xs -> twice xs == xs))
  putStr (output result)
